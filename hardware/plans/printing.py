"""Checks a design, then writes its STL files and its picture."""

from pathlib import Path

from build123d import Part

from foreflex_base.errors import ForeflexError
from hardware.plans import assembly, dock, fit, mesh, pictures
from hardware.plans.layout import Layout


def write_robot(folder: Path, layout: Layout) -> None:
    design = assembly.robot(layout)
    _write_parts(folder, design, list(fit.robot_faults(design, layout)), layout.stamp)
    whole = _scene(design.printed | design.bought)
    low = {
        name: [part for part in parts if part[:, :, 2].min() < layout.deck_z_mm - 1]
        for name, parts in whole.items()
    }
    views = [
        ("From the front", whole, 30, 22),
        ("From behind", whole, 150, 22),
        ("Under the deck, front towards you", {k: v for k, v in low.items() if v}, 0, 80),
        ("From below", whole, 60, -35),
    ]
    pictures.draw(folder / "assembled.png", views)
    mass_g = fit.printed_mass_g(design) + layout.kit.bought_mass_g
    print(f"{folder}: about {mass_g:.0f} g; the profile has {1000 * layout.profile.body.mass_kg:g}")


def write_dock(folder: Path) -> None:
    design = dock.dock()
    _write_parts(folder, design, list(fit.faults(design)), dock.STAMP)
    whole = _scene(design.printed | design.bought)
    close = {name: parts for name, parts in whole.items() if name not in ("pad", "arena wall")}
    views = [("In the arena", whole, 115, 18), ("From outside", close, -55, 35)]
    pictures.draw(folder / "assembled.png", views)


def _write_parts(folder: Path, design: assembly.Assembly, faults: list[str], stamp: str) -> None:
    meshes = {name: mesh.on_bed(fit.triangles(part)) for name, part in design.prints.items()}
    faults += [f"the {name} {why}" for name in meshes for why in mesh.print_faults(meshes[name])]
    if faults:
        first = list(dict.fromkeys(faults))[:4]
        raise ForeflexError(
            f"{'; '.join(first)}. Change the profile's [body] or bearings_deg, "
            "or the sizes in hardware/plans/kits.py"
        )
    (folder / "stl").mkdir(parents=True, exist_ok=True)
    for name, triangles in meshes.items():
        mesh.write_stl(folder / "stl" / f"{name}.stl", triangles, stamp)
    print(f"{folder}: {fit.printed_mass_g(design):.0f} g of PLA, if solid")


def _scene(kinds: dict[str, list[Part]]) -> pictures.Scene:
    return {name: [fit.triangles(part) for part in parts] for name, parts in kinds.items()}
