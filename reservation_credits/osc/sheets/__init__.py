"""Reading awards from spreadsheets, as people save them."""
