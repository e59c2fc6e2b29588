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
        "k = np.array([[1, -2, 0.5],\n [0, 4, 0.25]], dtype=np.float32);",
        "```csv\n1,-2,0.5\n0,4,0.25\n```\n",
        "h = [1 -2 0.5; 0 4 0.25];",
        "[1, -2, 1/2 % top\n 0, 4, 1/4]",
        "[1 -2 0.5]\n[0 4 0.25]",
        "k = np.array(\n    [[1, -2, 0.5], [0, 4, 0.25]],\n    dtype=float,\n)\n",
        "tensor([[ 1.0000, -2.0000,  0.5000],\n [ 0.0000,  4.0000,  0.2500]], device='cuda:0')",
        "h =\n\n    1.0000   -2.0000    0.5000\n         0    4.0000    0.2500\n\n",
        "# name: h\n# type: matrix\n# rows: 2\n# columns: 3\n 1 -2 0.5\n 0 4 0.25\n",
        "0,1,2\n1.0,-2.0,0.5\n0.0,4.0,0.25\n",
        "0;1;2\n1,0;-2,0;0,5\n0,0;4,0;0,25\n",
        "a,b,c\n1,-2,0.5\n0,4,0.25\n",
        "Sobel 3x3 filter\n" + PLAIN,
        '3x3 blur; sigma 1.5, "soft\nFilter 1\n\n' + PLAIN,
        "Weights [mm]\nExported,2026-01-05 10:00\n,,\n1,-2,0.5\n0,4,0.25\n",
        "Edges\n[[1, -2, 0.5], [0, 4, 0.25]]",
    ],
)
def test_spellings(driver, text):
    driver.expect(text, FILTER)


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")],
)
def test_encodings(driver, encoding, mark):
    text = mark + "# Gau\u00df \U0001f600\r\n" + PLAIN.replace("-", "\u2212")
    driver.expect(text.encode(encoding), FILTER)


@pytest.mark.parametrize(
    "note",
    ["Gau\u00df \u2026".encode("cp1252"), "\u30bc\u30ed\u306e\u8868".encode("sjis"), b"\x1b[1mA"],
)
def test_the_bytes_of_titles_and_notes_do_not_matter(driver, note):
    driver.expect(note + b"\n" + PLAIN.encode() + b"# " + note, FILTER)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1/9", [[1 / 9]]),
        ("1\n2\n", [[1], [2]]),
        ("1,0\n0,1", [[1, 0], [0, 1]]),
        ("-1,1", [[-1, 1]]),
        ("x,y\n9,5\n7,25", [[9, 5], [7, 25]]),
        ('"9,5"\n"7,25"', [[9.5], [7.25]]),
        ("0,1,2\n3,4,5", [[0, 1, 2], [3, 4, 5]]),
        ("0,1,2\n-1,0,1\n-2,-1,0", [[0, 1, 2], [-1, 0, 1], [-2, -1, 0]]),
        ("0.0,1,2\n0.5,1.5,2.5", [[0, 1, 2], [0.5, 1.5, 2.5]]),
        ("array([1, 2,\n       3, 4])", [[1, 2, 3, 4]]),
        (",".join(["7"] * 300), [[7] * 300]),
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
        ("x,2,3\n4,5,6", "line 1: 'x' is not a number"),
        ("1 x y\n4 5 6", "line 1: 'x' is not a number"),
        ("nan,nan,nan\n4,5,6", "line 1: 'nan'"),
        ("#REF!,#REF!\n4,5.5", "line 1: '#REF!'"),
        ("(1),(2),1\n4,5,6", "line 1: '(1)'"),
        (b"\x961,\x962,1\n4,5,6", "line 1: "),
        ("\uff11,\uff12,3\n4,5,6", "line 1: "),
        (PLAIN + "Second filter\n" + PLAIN, "line 3: 'Second'"),
        ("h =\n\n   1.0e+03 *\n\n" + PLAIN, "line 3: '*'"),
        ("k = 1/16 *\n[[1, 2], [3, 4]]", "line 1: "),
        ("np.diag([1, 2, 3])", "line 1: "),
        ("9,5\n7,25\n3,5\n5,75\n", "line 1: '9,5' may be one number or two columns"),
        ("Signal\n-9,5\n1,5E-03\n", "line 2: '-9,5' may be one number or two columns"),
        ("0,1,2\n0.5,1,2", "may be values or pandas' heading"),
        ("0,1,2\n1,0,-1\n2,0,-2\n1,0,-1", "may be values or pandas' heading"),
        ("0\n0.5\n0.25", "may be values or pandas' heading"),
        (",0,1\n0,0.5,1.5\n1,2.5,3.5", "no row labels"),
        (",a,b\n0,0.5,1.5\n1,2.5,3.5", "may hold row labels"),
        ("     a    b\n0  0.5  1.5\n1  2.5  3.5", "may hold row labels"),
        ('"","V1"\n"1",0.5\n"2",2.5', "may hold row labels"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 1 5\n2 2 6", "MatrixMarket"),
        ("# type: sparse matrix\n1 1 5\n2 2 6", "Octave"),
        ("int k[3][3] = {1,2,3,4,5,6,7,8,9};", "line 1: "),
        ("int k[2][2] = {\n1, 2,\n3, 4\n};", "line 4: '}'"),
        (str(np.arange(36.0)), "NumPy may have wrapped one row"),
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
        ("1,234\t5", "1,234 may have a decimal or a thousands mark"),
        ("1.234;5", "1.234 may have a decimal or a thousands mark"),
        ("0,5;1\n0.5;1", "line 2: '0.5' follows a value with a ','"),
        ("1 2; 3 4", "'1 2' is not a number"),
        ("[0,5 0,5]", "'5 0' is not a number"),
        ("[1 2; 3 4] / 10", "'/10' follows"),
        ("[1 2]'", "follows the closing bracket"),
        ("\n[[1, 2], [3, 4]", "a bracket is never closed"),
        ("[[[1]]]", "two axes"),
        ("[[1, 2], 3, 4]", "column 1 is empty"),
        ("# nothing\n", "holds no numbers"),
        (PLAIN * 9 + "\0", "line 19: '?' is not a number"),
        (PLAIN.encode("utf-16")[:-1], "UTF-16 cannot be decoded"),
    ],
)
def test_refusals(driver, text, cause):
    assert cause in driver.refusal(text)


def test_size_limit(driver):
    with open(driver.folder / "large.csv", "w") as file:
        file.write(PLAIN * 9)
        file.truncate(65 << 20)
    assert b"larger than 64 MiB" in driver.run("large.csv", "out.npy").stderr
