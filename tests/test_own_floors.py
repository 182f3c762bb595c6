"""Users' own rooms and floors: a ROS occupancy map, and a picture."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

import foreflex
from foreflex_sim.arenas import ros_map
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.arenas.pictures import read_picture
from foreflex_sim.arenas.shading import darkness
from tests.support.commands import refusal

YAML = "image: room.png\nresolution: 0.05\norigin: [-3, -2, 0]\nnegate: 0\nfree_thresh: 0.25\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A room of 3 x 2 m in unknown floor, a block at its top left, and a closet beside it."""
    grey = np.full((100, 120), 205, np.uint8)
    grey[19:61, 19:81] = 0
    grey[20:60, 20:80] = grey[20:30, 90:100] = 254
    grey[24:30, 24:34] = 0
    Image.fromarray(grey).save(tmp_path / "room.png")
    (tmp_path / "room.yaml").write_text(YAML)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_map_becomes_its_largest_room_with_a_dock_by_a_wall(folder):
    arena = load_arena("room.yaml", 1)
    assert arena.size_m == (3, 2)
    assert [(box.at_m, box.size_m) for box in arena.box] == [((-1.05, 0.65), (0.5, 0.3))]
    x_m, y_m = arena.dock.at_m
    assert 0.14 < min(1.5 - abs(x_m), 1 - abs(y_m), arena.box[0].distance_m(x_m, y_m)) < 0.19
    assert load_arena("room.yaml", 2).dock != arena.dock
    assert foreflex.run("forage", arena="room.yaml", minutes=0.1, log=False).ended == "finished"


@pytest.mark.parametrize("written", ["5e-2", '"0.05"', "0.05\nmode: Trinary"])
def test_other_spellings_give_the_same_map(folder, written):
    plain = load_arena("room.yaml", 1)
    (folder / "room.yaml").write_text(YAML.replace("0.05", written))
    assert load_arena("room.yaml", 1) == plain


def test_a_negated_map_and_one_named_by_an_arena_file(folder):
    plain = load_arena("room.yaml", 1)
    grey = np.asarray(Image.open("room.png"))
    Image.fromarray(255 * (grey < 250).astype(np.uint8)).save("room.png")
    (folder / "room.yaml").write_text(YAML.replace("negate: 0", "Negate: true"), "utf-8-sig")
    (folder / "mine.toml").write_text('map = "room.yaml"\n[dock]\nat_m = [1, 0]\n')
    mine = load_arena("mine.toml", 1)
    assert (mine.size_m, mine.box, mine.dock.at_m) == (plain.size_m, plain.box, (1, 0))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.05", "1", "spans 60 x 40 m, and a side may be 0.3 to 20 m"),
        ("resolution: 0.05", "", "resolution is missing"),
        ("room.png", "gone.png", "gone.png: No such file"),
        ("room.png", "room.yaml", "not a whole picture"),
        ("0.25", "0", "no free floor"),
        ("negate: 0", "negate: [", "line 6: not YAML"),
    ],
)
def test_a_bad_map_is_refused(folder, old, new, message):
    (folder / "room.yaml").write_text(YAML.replace(old, new))
    assert message in refusal("run", "avoid", "--arena", "room.yaml")


def test_what_is_too_large_is_refused(folder):
    speckled = np.random.default_rng(1).random((300, 300)) > 0.1
    Image.fromarray(speckled).save("room.png")
    assert "over 2000 boxes" in refusal("run", "avoid", "--arena", "room.yaml")
    Image.new("1", (6000, 5000)).save("room.png")
    assert "over 25,000,000 pixels" in refusal("run", "avoid", "--arena", "room.yaml")
    assert "for a ROS map give its .yaml" in refusal("run", "avoid", "--arena", "room.png")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 9)), fill=st.nothing()))
def test_the_boxes_cover_all_but_the_largest_room(free):
    assume(free.any())
    unseen, sizes = set(map(tuple, np.argwhere(free).tolist())), []
    while unseen:
        room = [unseen.pop()]
        for y, x in room:
            beside = {(y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)} & unseen
            room += beside
            unseen -= beside
        sizes.append(len(room))
    room = ros_map._largest_room(free, "map")
    covered = np.zeros_like(room)
    for top, bottom, left, right in ros_map._rectangles(~room):
        covered[top:bottom, left:right] = True
    assert room.sum() == max(sizes) and (covered != room).all()


@pytest.mark.parametrize("mode", ["L", "RGBA", "I;16"])
def test_a_picture_is_the_floor_the_right_way_up_and_travels_with_the_log(folder, mode):
    grey = np.full((200, 400), 255, np.uint8)
    grey[:100, :100] = 0
    picture = Image.fromarray(grey.astype(np.uint16) * 257 if mode == "I;16" else grey)
    picture.convert(mode).save("floor.png")
    text = 'size_m = [2, 1]\n[floor]\npicture = "floor.png"\nstart = [0.2, -0.1, 90]\n'
    (folder / "floor.toml").write_text(text)
    log = foreflex.load_log(foreflex.run("avoid", arena="floor.toml", minutes=0.01).log)
    (folder / "floor.png").unlink()
    x_m, y_m = np.array([[-0.9, -0.9, 0.9, -0.5], [0.4, -0.4, 0.4, 0.4]])
    assert darkness(log.setup.arena, x_m, y_m) == pytest.approx([1, 0, 0, 0.5])
    began = [log[f"truth_{name}"][0] for name in ("x_m", "y_m", "heading_rad")]
    assert began == pytest.approx([0.2, -0.1, np.pi / 2])


def test_a_windows_path_is_shown_as_it_was_typed(folder):
    (folder / "arena.toml").write_text(r'map = "maps\new\table.yaml"')
    assert r"maps\new\table.yaml: " in refusal("run", "avoid", "--arena", "arena.toml")


@pytest.mark.parametrize("text", ['map = ""', 'size_m = [2, 2]\nfloor.picture = ""'])
def test_an_empty_file_name_is_refused_by_its_key(folder, text):
    (folder / "arena.toml").write_text(text)
    assert "must name a file" in refusal("run", "avoid", "--arena", "arena.toml")


def test_damaged_metadata_gives_no_warning_and_no_traceback(folder, recwarn):
    picture = Image.new("L", (4, 4), 254)
    picture.save("photo.jpg", exif=b"Exif\0\0II*\0\x08\0\0\0\x09\0cut")
    assert (read_picture(folder / "photo.jpg")[0] == 254).all() and not recwarn
    picture.save(scan := folder / "scan.tif")
    scan.write_bytes(scan.read_bytes().replace(b"\x11\x01\x04\0", b"\x11\x01\x07\0"))  # its offset
    with pytest.raises(foreflex.ForeflexError, match="not a whole picture"):
        read_picture(scan)
