"""Changing what is known: remember, propose, admit and withdraw, always through the ledger."""
