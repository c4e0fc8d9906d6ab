from learnctl_client.output import table_lines

HEADINGS = ["ID", "NAME", "WHERE"]
ROWS = [["a1", "家計簿", "/home/dev/仕事/家計簿/and/a/long/way/down"], ["b2", "[bold]", ""]]


def test_columns_line_up_by_the_width_of_their_characters_and_the_last_wraps():
    assert table_lines(HEADINGS, ROWS, 40) == [
        "ID  NAME    WHERE",
        "a1  家計簿  /home/dev/仕事/家計簿/and/a/",
        "            long/way/down",
        "b2  [bold]",
    ]


def test_with_little_room_the_last_column_goes_under_its_row():
    assert table_lines(HEADINGS, ROWS, 30) == [
        "ID  NAME",
        "a1  家計簿",
        "  /home/dev/仕事/家計簿/and/a/",
        "  long/way/down",
        "b2  [bold]",
    ]
