"""Rules, notes and links as hooks read them."""
