import random

import pytest

from knowledge_graph.runtime.commands import shell


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat a.py b.py", ["r a.py", "r b.py"]),
        ("head -n 20 a.py | tail -5", ["r a.py"]),
        ("sed -n '1,20p' a.py 2>/dev/null", ["r a.py"]),
        ("grep -n -A 3 'x > y' a.py 2>&1", ["r a.py"]),
        ("grep -i -e one -e two a.py", ["r a.py"]),
        ("sed -i 's/a/b/' a.py b.py", ["w:edit a.py", "w:edit b.py"]),
        ("sed -i '' -E -e s/a/b/ a.py", ["w:edit a.py"]),
        ("sed -Ei.bak s/a/b/ a.py", ["w:edit a.py"]),
        ("sed --quiet p a.py", ["r a.py"]),
        ("perl -pi -e 's/a/b/' a.py", ["w:edit a.py"]),
        ("echo x >a.py; echo y >> b.py", ["w:edit a.py", "w:edit b.py"]),
        ("sort < a.txt | sudo tee -a b.txt", ["r a.txt", "w:edit b.txt"]),
        ("cat > a.py <<'END'\ncat no.py > it's\nEND\ncat b.py", ["w:edit a.py", "r b.py"]),
        ("touch a.py && git mv a.py lib/", ["w:new a.py", "w:new lib/a.py"]),
        ("cd src && cat a.py; cd ../lib; cat b.py", ["r src/a.py", "r lib/b.py"]),
        ("(cd src; cat a.py) && cat b.py", ["r src/a.py", "r b.py"]),
        ("LC_ALL=C bash -lc 'cat \"my dir/a.py\"'", ["r my dir/a.py"]),
        (r'cat it\'s/a "q\"d/a" 模块/a', ["r it's/a", 'r q"d/a', "r 模块/a"]),
        ("cat \\\n  a.py # cat b.py", ["r a.py"]),
        ("echo 'cat a.py > b.py'; cat $FILE; git status", []),
        ("cat 'unclosed", ["r unclosed"]),
    ],
)
def test_reads_and_writes_are_found(line, expected):
    assert [f"{access.kind} {access.path}" for access in shell.accesses(line)] == expected


def test_a_quoted_script_of_any_length_hides_nothing_after_it():
    (access,) = shell.accesses("python -c '" + "print(1); " * 100_000 + "' > out.txt")
    assert access.path == "out.txt"


def test_any_text_is_parsed_into_named_files():
    rng = random.Random(2)
    pieces = [*"'\"\\<>|&;()`#\n -", "<<", "cat ", "sed -i ", "cd ", "sh -c ", "mv ", "a.py", "2"]
    for _ in range(3000):
        assert all(access.typed for access in shell.accesses("".join(rng.choices(pieces, k=12))))
