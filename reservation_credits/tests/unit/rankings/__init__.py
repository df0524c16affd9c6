"""The orders for offers, and the file that one of them reads."""
