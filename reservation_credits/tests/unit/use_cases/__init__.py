"""What users and operators see of a standalone site, through the use cases."""
