"""Publishing, adding and updating packs."""
