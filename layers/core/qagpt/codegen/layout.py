"""Which file each test goes in."""

from itertools import count

# A file stays under 300 lines, with its helpers. A new one also leaves room for its tests to grow.
NEW_FILE_LINES = 200
REVISED_FILE_LINES = 225

# For each test module, its case ids with their test names.
Layout = dict[str, dict[str, str]]


def lay_out(names: dict[str, str], sizes: dict[str, int], stem: str, earlier: Layout) -> Layout:
    """A test stays in its earlier file while that has room. The others fill the last file, then new ones."""
    homes = {case: path for path, tests in earlier.items() for case in tests}
    used = dict.fromkeys(earlier, 0)
    files = {}
    for case in (case for case in names if case in homes):
        if not used[homes[case]] or used[homes[case]] + sizes[case] <= REVISED_FILE_LINES:
            files[case] = homes[case]
            used[files[case]] += sizes[case]
    paths = (f"{stem}_{number}".removesuffix("_1") + ".py" for number in count(1))
    unused = (path for path in paths if path not in used)
    for case in (case for case in names if case not in files):
        last = next(reversed(used), "")
        is_full = not last or (used[last] and used[last] + sizes[case] > NEW_FILE_LINES)
        files[case] = next(unused) if is_full else last
        used[files[case]] = used.get(files[case], 0) + sizes[case]
    layout: Layout = {}
    for case, name in names.items():
        layout.setdefault(files[case], {})[case] = name
    return layout
