project = "reservation-credits"
extensions = ["oslo_config.sphinxext"]
html_show_copyright = False
