project = "reservation-credits release notes"
extensions = ["reno.sphinxext"]
html_show_copyright = False
