"""Jobs that span features: refresh, init, update, status, why and evidence."""
