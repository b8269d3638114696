"""Reading and verifying the signed packs that a project has installed."""
