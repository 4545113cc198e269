from warpgrade.toml_lines import key_lines

TEXT = """title = "a = [b" # c = {
"quoted.key" = '['
a.b = 1.5
prelude = \'\'\'
x = 1\'\'\'
cases = [
  { n = 1, shape = [[1], [2]] },  # ]
  {},
  { values = { x = [0, 1] }, m = -2 },
]
[points]
public = 8
[[timed]]
at = { n = 1 }
[[timed]]
[timed.at]
n = 2
"""


def test_each_key_has_its_line():
    lines = key_lines(TEXT)
    expected = {"title": 1, "quoted.key": 2, "a.b": 3, "prelude": 5, "cases": 6, "cases[0].shape[1]": 7}
    expected |= {"cases[1]": 8, "cases[2].values.x": 9, "cases[2].m": 9, "points.public": 12}
    expected |= {"timed[0].at.n": 14, "timed[1]": 15, "timed[1].at.n": 17}
    assert {key: lines.get(key) for key in expected} == expected
    assert not {"x", "c"} & lines.keys()
