"""Values in any language: amounts with their units, dates, times and weekdays.

`parser.find_values` reads them, and `value.states` compares them.
"""
