"""The product against plain restatements of its promises, in seeded random situations.

PROPERTY_SCALE=20 runs twenty times as many situations. A failure names its seed.
"""
