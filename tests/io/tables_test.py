"""Tables as spreadsheets, editors, pandas, R and NumPy save them."""

from pathlib import Path

import numpy as np
import pytest
from support.peers import assert_same

TABLE = [[1.5, -2], [1234.25, 4]]


def write(text, name="a.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,b\n1.5,-2\n1234.25,4", "a b"),
        ("\ufeff488nm,561nm\r\n1.5,-2\r\n1234.25,4\r\n", "488nm 561nm"),
        ("a,b\r1.5,-2\r1234.25,4\r", "a b"),
        ("a,b\r\r\n1.5,-2\r\r\n1234.25,4\r\r\n", "a b"),
        ("a;b\n1,5;-2\n1234,25;4\n", "a b"),
        ("a;b\n1,5;\u22122\n1.234,25;4\n", "a b"),
        ("a\tb\n1,5\t-2\n1\u00a0234,25\t4\n", "a b"),
        ('"a","b"\n"1.5", -2\n"1,234.25","4"\n', "a b"),
        ("sep=|\na|b\n1.5|-2\n1234.25|4\n", "a b"),
        ("Run 3; dark,\n,\n\na,b\n1.5,-2\n\n  \n1234.25,4\n,\n\n", "a b"),
        ("TR,2\n\na,b\n[mm],(s)\n1.5,-2\n1234.25,4\n", "a b"),
        ("a,b,\n1.5,-2,\n1234.25,4,\n", "a b"),
        (",a,b\n0,1.5,-2\n1,1234.25,4\n", "a b"),
        ('"","a","b"\n"1",1.5,-2\n"2",1234.25,4\n', "a b"),
        (",0,1\n0,1.5,-2\n1,1234.25,4\n", ""),
        ("# a b\n1.5e+00 -2\n  1234.25   4\n", "a b"),
        ("# Made on 3 May\n1.5,-2\n# pause\n1234.25,4\n# done; saved\n", ""),
        ("Results\n\n1.5,-2\n1234.25,4\n", ""),
    ],
)
def test_each_form_gives_the_clean_table(loaded, listed, text, names):
    assert_same(loaded(write(text)), np.array(TABLE))
    assert listed("a.csv")[0].get("columns", []) == names.split()


def test_missing_values_and_quoted_names(ndcl, loaded, listed):
    write('"a, ""b""\nc",d\n,1\nNA,#N/A\n')
    assert_same(loaded("a.csv"), np.array([[np.nan, 1], [np.nan, np.nan]]))
    ndcl("convert", "a.csv", "b.tsv")
    assert listed("b.tsv")[0]["columns"] == ['a, "b"\nc', "d"]
    assert_same(loaded(write('\u22121\n""\n2\n')), np.array([[-1], [np.nan], [2]]))
    assert loaded(write("a,b\n")).shape == (0, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("area \u00b5m,b\n1,2\n".encode("cp1252"), "not UTF-8"),
        ("a,b\n1,2\n".encode("utf-16"), "not UTF-8"),
        ("#DIV/0!\n0\n1\n", "'#DIV/0!' in line 1"),
        ("a\nn.d.\n1\n", "'n.d.' in line 2"),
        ("x,2\n3,4\n", "'x' in line 1"),
        ("a,b\n1,2\n3,x\n", "'x' in line 3"),
        ("a,b\n1,2\n3,4,5\n", "line 3 has 3 fields"),
        ('"a,b\n1,2\n', "in line 1"),
        ("a\n1\n\n2\n", "line 3 is empty"),
        ("a,b\n1,2\n,\n3,4\n", "line 3 is empty"),
        ("a\tb\n1,234\t2\n", "decimal comma"),
        ("a;b\n1,5;1.234\n", "decimal comma"),
        ("size\n1,5\n2,25\n", "decimal comma"),
        ("\n\n", "empty"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(ndcl, text, cause):
    assert cause in ndcl("convert", write(text), "b.npy", status=1).stderr
