import numpy as np
import pytest

FILTER = np.array([[1, -2, 0.5], [0, 4, 0.25]])
PLAIN = "1 -2 0.5\n0 4 0.25\n"


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "  1   -2   .5\r\n\r\n  0    4  2.5E-1\r\n\x1a",
        "1\t-2\t0.5\r0\t4\t0.25",
        "1\t-2\t0,5\t\n0\t4\t0,25\t\n",
        "1 -2 0,5\n0 4 0,25",
        "+1, -2, 0.5,\n0,4,0.25,\n,,,\n",
        ",,,\n,1,-2,0.5\n,0,4,0.25\n",
        "sep=;\n1;-2;0,5\n0;4;0,25\n",
        "1; -2; 0.5;\n0; 4; 0.25;\n",
        "1 -2 0.5;\n0 4 0.25;\n",
        '"1","-2","0,5"\n"0","4","0,25"\n',
        '"# a title, quoted",,\n1,-2,0.5 # top\n% note\n0,4,0.25 // bottom\n',
        "1\u00a0\u22122 1/2\n0 4 1 / 4",
        "[[ 1.   -2.\n   0.5 ]\n [ 0.    4.    0.25]]",
        "k = np.array([[1, -2, 0.5],\n [0, 4, 0.25]], dtype=np.float32)",
        "```csv\n1,-2,0.5\n0,4,0.25\n```\n",
        "\uff11\uff0c\uff0d\uff12\uff0c0\uff0e5\n0,4,0.25",
        "h = [1 -2 0.5; 0 4 0.25];",
        "[1, -2, 1/2 % top\n 0, 4, 1/4]",
        "[1 -2 0.5]\n[0 4 0.25]",
        "float k[2][3] = {{1, -2, 0.5f}, {0, 4, 0.25f}};",
    ],
)
def test_spellings(driver, text):
    driver.expect(text, FILTER)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_encodings(driver, encoding, mark):
    text = mark + "# Gau\u00df \U0001f600\r\n" + PLAIN.replace("-", "\u2212")
    driver.expect(text.encode(encoding), FILTER)


def test_windows_1252(driver):
    driver.expect(("# Gau\u00df\n" + PLAIN.replace("-", "\u2013")).encode("cp1252"), FILTER)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1/9", [[1 / 9]]),
        ("1\n2\n", [[1], [2]]),
        ("1,0\n0,1", [[1, 0], [0, 1]]),
        ("0, 25", [[0, 25]]),
        ("1,234;5", [[1.234, 5]]),
        ("1,234\t0,5", [[1.234, 0.5]]),
        ("1.234;0.5", [[1.234, 0.5]]),
    ],
)
def test_small_tables(driver, text, rows):
    driver.expect(text, np.float64(rows))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 3\n\n4 5\n", "line 3: a row of 2, but the row on line 1 has 3"),
        ("[[1, 2],\n [3]]", "line 2: a row of 1"),
        ("1,,3\n4,,6", "line 1: column 2 is empty"),
        ("1\t\t3\n4\t\t6", "line 1: column 2 is empty"),
        ("1\t2\t\n\t3\t4", "line 2: column 1 is empty"),
        ("1,2,1\n,,\n-1,-2,-1", "line 2: the row's cells are empty"),
        ("a,b\n1,2", "line 1: 'a' is not a number; if the line is a title"),
        ("1,#DIV/0!\n2,#N/A", "line 1: '#DIV/0!'"),
        ("1,###\n2,###", "line 1: '###'"),
        ("1 50%", "'50%'"),
        ("1 nan", "'nan'"),
        ("0x10", "'0x10'"),
        ("1/0", "divides by zero"),
        ("1e999", "too large"),
        ("0,25\n0,5\n0,25", "line 1: '0,25' may be one number or two"),
        ("1,05,2,5", "'05' may be the end"),
        ("1 000 2 000", "'000' may be the end"),
        ("1\u00a0234", "is not a number"),
        ("1,234\t5", "'1,234' may have a decimal or a thousands mark"),
        ("1.234;5", "'1.234' may have a decimal or a thousands mark"),
        ("0,5;1\n0.5;1", "'0.5' on line 2 has a point"),
        ("1 2; 3 4", "'1 2' is not a number"),
        ("[0,5 0,5]", "'0,5' is not a number"),
        ("[1 2; 3 4] / 10", "'/10' follows"),
        ("[1 2]'", "follows the closing bracket"),
        ("\n[[1, 2], [3, 4]", "line 2: a bracket is never closed"),
        ("[[[1]]]", "two axes"),
        ("[[1, 2], 3, 4]", "not in brackets"),
        ("# nothing\n", "holds no numbers"),
        (PLAIN * 9 + "\0", "line 19: the control character 0"),
        (PLAIN.encode("utf-16")[:-1], "broken UTF-16"),
    ],
)
def test_refusals(driver, text, cause):
    assert cause in driver.refusal(text)


def test_size_limit(driver):
    with open(driver.folder / "large.csv", "w") as file:
        file.write(PLAIN * 9)
        file.truncate(65 << 20)
    assert b"larger than 64 MiB" in driver.run("large.csv", "out.npy").stderr
