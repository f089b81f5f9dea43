import openpyxl


def test_a_number_among_texts_keeps_its_digits(cli):
    book = openpyxl.Workbook()
    for row in (("answer", "reference"), (0.1234567890123, "a ratio"), ("007", "an agent")):
        book.active.append(row)
    book.save("book.xlsx")
    pairs = cli("inspect", "book.xlsx", "--json").json["pairs"]
    assert [a for a, _ in pairs] == ["0.1234567890123", "007"]
