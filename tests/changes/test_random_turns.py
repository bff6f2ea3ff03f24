"""Random trees, agent edits and user edits; undo, then redo. CHANGES_SEEDS says how many."""

import os
import random
import shutil

import pytest

from tests.harness.trees import commit, picture

NAMES = ["a", "b.txt", "é ü", "d", "d/a", "d/e/f", "g/h", "-x", "l\nm"]
MODES = [0o644, 0o644, 0o600, 0o755, 0o664, 0o444]
SLOTS = 6  # lines of a shared file that lie too far apart to conflict


def disturb(draw, root):
    path = root / draw.choice(NAMES)
    action = draw.choice(["text", "text", "binary", "link", "remove", "chmod"])
    for parent in reversed(path.relative_to(root).parents):
        if (root / parent).is_symlink() or (root / parent).is_file():
            (root / parent).unlink()
    if action == "chmod":
        if path.is_file() and not path.is_symlink():
            path.chmod(draw.choice(MODES))
        return
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    if action == "link":
        path.symlink_to(draw.choice(["nowhere", "..", "g"]))
    elif action != "remove":
        pieces = [b"x", b"y\n", b"z\r\n", b"\xe9"] + [b"\0"] * (action == "binary")
        path.write_bytes(b"".join(draw.choices(pieces, k=draw.randrange(6))))
        path.chmod(draw.choice(MODES))


def shared(edits):
    return "".join(f"{edits.get(at, 'old')} {at}\r\n{at}\n{at}.\n{at}:\n" for at in range(SLOTS))


@pytest.mark.parametrize("seed", range(int(os.environ.get("CHANGES_SEEDS", "12"))))
def test_undo_takes_back_the_agents_work_alone_and_redo_returns_it(tree, seed):
    draw, edits = random.Random(seed), {}
    tree.write("shared", shared(edits))
    for _ in range(draw.randrange(12)):
        disturb(draw, tree.root)
    if seed % 2:
        commit(tree.root)
    slots, users = draw.sample(range(SLOTS), SLOTS), {}

    def edit(who, write):
        slot = slots.pop()
        edits[slot] = who
        users.update({slot: who} if who != "agent" else {})
        write("shared", shared(edits))

    starts = []
    for _ in range(2):
        starts.append(picture(tree.root))
        with tree.turn():
            for who in draw.sample(["agent", "saved"], 2):
                for _ in range(draw.randrange(4)):
                    disturb(draw, tree.root)
                edit(who, tree.write if who == "agent" else tree.save)
        edit("later", tree.write)
    tree.write("the user's", "new\n")
    end = picture(tree.root)

    for start in reversed(starts):
        assert tree.undo() == []
        now = picture(tree.root)
        assert now == start | {name: now[name] for name in ("shared", "the user's")}
    assert tree.read("shared") == shared(users)
    assert tree.redo() == tree.redo() == []
    assert picture(tree.root) == end
