"""The real use cases and database against a model of stock Blazar, under faults and races.

python -m reservation_credits.tests.simulation --operations 1000000
"""
