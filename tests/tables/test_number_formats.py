from datetime import timedelta

import pytest

from translator.tables.number_formats import shown


@pytest.mark.parametrize(
    ("value", "form", "text"),
    [
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (23456789, r"000\-00\-0000", "023-45-6789"),
        (1500000, "#,##0,", "1,500"),
        (0.125, "0%", "13%"),
        (2.5, "0", "3"),
        (-1234.5, '#,##0.00 "€"', "-1,234.50 €"),
        (12, "[$$-409]#,##0_);[Red](#,##0)", "$12"),
        (5, """0 "o'clock, 0%\"""", "5 o'clock, 0%"),
        (12345, "0.00E+00", "1.23E+04"),
        (timedelta(hours=30), "[h]:mm", "30:00"),
    ],
)
def test_a_number_is_read_as_a_spreadsheet_shows_it(value, form, text):
    assert shown(value, form) == text
