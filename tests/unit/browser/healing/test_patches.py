import subprocess

from qagpt.execution.job import JobResult
from qagpt.execution.patches import heal_patch, patched_files, shown_patch
from qagpt.execution.shards import merged_heals
from qagpt.files import write_files


def heal(line, column, end, text):
    return {"file": "t.py", "line": line, "column": column, "end": end, "text": text}


def test_a_file_keeps_its_bom_its_line_ends_and_its_other_text():
    files = {"t.py": "\ufeffé = old()  # é\r\nnext()", "other.py": "same\n"}
    heals = [heal(1, 5, [1, 10], "new()"), heal(2, 0, [2, 0], "first()\n")]
    assert patched_files(files, heals) == {"t.py": "\ufeffé = new()  # é\r\nfirst()\r\nnext()"}


def test_a_locator_that_two_tests_healed_is_changed_once():
    heals = [heal(1, 0, [1, 3], "one"), heal(1, 0, [1, 3], "two")]
    assert patched_files({"t.py": "old\n"}, heals) == {"t.py": "one\n"}


def test_shards_that_healed_the_same_file_keep_each_other_s_heals():
    files = {"t.py": "a, b\n"}
    shards = [
        JobResult(tests=[], healed_files={"t.py": "one, b\n"}, heal_edits=[heal(1, 0, [1, 1], "one")]),
        JobResult(tests=[], healed_files={"t.py": "a, two\n"}, heal_edits=[heal(1, 3, [1, 4], "two")]),
    ]
    assert merged_heals(files, shards) == {"t.py": "one, two\n"}
    shards[0].repository_files = files
    assert merged_heals({}, shards) == {"t.py": "one, two\n"}


def test_a_patch_marks_a_missing_last_newline_and_a_name_with_spaces():
    assert heal_patch({"a b.py": "old", "c.py": "same"}, {"a b.py": "new", "c.py": "same"}).splitlines() == [
        "--- a/a b.py\t",
        "+++ b/a b.py\t",
        "@@ -1 +1 @@",
        "-old",
        "\\ No newline at end of file",
        "+new",
        "\\ No newline at end of file",
    ]


def test_a_password_beside_a_healed_locator_is_in_no_patch_and_the_rest_applies(tmp_path):
    lines = [
        'fill("#user", "ann")',
        'fill("#word", "hunter22")',
        *["pass"] * 9,
        'fill("#old", "hunter22")',
        "",
    ]
    before = {"t.py": "\n".join(lines)}
    after = {"t.py": before["t.py"].replace("#user", "#name").replace("#old", "#new")}
    patch, shown = (render(before, after, ["hunter22"]) for render in (heal_patch, shown_patch))
    assert "hunter22" not in patch + shown
    assert ' fill("#word", "***")' in shown
    assert '#   +fill("#new", "***")' in patch
    write_files(tmp_path, {**before, "heal.patch": patch})
    subprocess.run(patch.splitlines()[0].partition(": ")[2].split(), cwd=tmp_path, check=True)
    assert (tmp_path / "t.py").read_text() == before["t.py"].replace("#user", "#name")
