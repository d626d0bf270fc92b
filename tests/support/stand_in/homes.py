"""A ProcTHOR house with enough real furniture for every family."""

from house_files import hole, room, thing, wall, xyz


def furnished_house():
    """Three rooms in a row, each with two dressers, a table and a lamp. One dresser bears the house's own mug."""
    rooms, walls, objects = [], [], []
    for n, kind in enumerate(("Kitchen", "LivingRoom", "Bedroom")):
        west = 5 * n
        rooms.append(room(n, kind, [(west, 0), (west, 5), (west + 5, 5), (west + 5, 0)]))
        walls.append(wall(f"east {n}", n, (west + 5, 5), (west + 5, 0)))
        own = [thing("small|0|0", "Mug_1", (1.2, 0.75, 0.2), 0)] * (n == 0)
        objects += [
            thing(f"{n}|0", "Dresser_205_1", (west + 1.2, 0.35, 0.2), 0, *own),
            thing(f"{n}|1", "Dresser_205_1", (west + 3.6, 0.35, 0.2), 0),
            thing(f"{n}|2", "Dining_Table_27_1", (west + 1.2, 0.38, 4.6), 180),
            thing(f"{n}|3", "Coffee_Table_206_1", (west + 3.0, 0.235, 4.7), 180),
            thing(f"{n}|4", "Floor_Lamp_1", (west + 4.6, 1.04, 4.6), 180),
        ]
    doors = [hole(f"door|{n}|{n + 1}", n, n + 1, f"east {n}", (2, 0), (3, 2.1), False) for n in range(2)]
    metadata = {"schema": "1.0.0", "agent": {"position": xyz(2.5, 0.95, 2.5)}}
    return {
        "rooms": rooms,
        "walls": walls,
        "doors": doors,
        "objects": objects,
        "metadata": metadata,
        "proceduralParameters": {},
    }
