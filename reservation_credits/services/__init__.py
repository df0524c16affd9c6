"""The use cases. REST, Blazar's hook, the worker and the simulation all call these."""
