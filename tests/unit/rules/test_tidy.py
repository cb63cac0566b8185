from qagpt.codegen.tidy import tidy


def test_an_undefined_name_is_marked_in_each_file_that_pytest_collects_and_in_no_other():
    files = tidy(dict.fromkeys(["tests/test_a.py", "tests/a_test.py", "tests/conftest.py"], "print(gone)\n"))

    assert [path for path, text in files.items() if "noqa" in text] == ["tests/test_a.py", "tests/a_test.py"]
