"""A revert that does not object to the change gives no rule."""

import pytest

from tests.tasks.support import reverted, texts


@pytest.mark.parametrize(
    ("subject", "why", "count"),
    [
        ("Work around a bug in libc", "We have the mended libc now.", 0),
        ("Work around a bug in libc", "It breaks the login on BSD.", 1),
        ("Cache the sessions", "Shouldn't be needed after the previous commit.", 0),
        ("Cache the sessions", "It was merged without any discussion of its purpose.", 0),
    ],
)
def test_only_an_objection_gives_a_rule(project, subject, why, count):
    reverted(project, subject, why=why)
    assert len(texts(project)) == count
