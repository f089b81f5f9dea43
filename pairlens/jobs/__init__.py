"""The jobs over tables. The flows and the Python API both run these. Internal."""
