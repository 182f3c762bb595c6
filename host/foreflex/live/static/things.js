// The things on a floor that can be picked up, and where they are.

import { LAMP_M, poseOf } from "./floor.js";

const RAD = Math.PI / 180;

// Each kind as an arena file names it: its word on the page, and a new one.
export const KINDS = {
  box: ["box", { size_m: [0.25, 0.15], angle_deg: 0 }],
  cylinder: ["post", { radius_m: 0.08 }],
  lamp: ["lamp", {}],
  dock: ["dock", {}],
  line: ["tape"],
};

// `held` is the thing as the server takes it, and `shape` as it is drawn. The first lie on top.
export function thingsOf(robot) {
  const { arena, pad_radius_m } = robot.world, [x, y, heading] = poseOf(robot);
  const listed = (thing, more) => arena[thing].map((held, number) => ({
    thing, number, held, name: `${KINDS[thing][0]} ${number + 1}`, shape: { ...more, ...held },
  }));
  const body = { at_m: [x, y], angle_deg: heading / RAD };
  return [
    { thing: "robot", name: "the robot", held: body, shape: { ...body, radius_m: robot.setup.shape.radius_m } },
    ...listed("lamp", { radius_m: LAMP_M }),
    ...listed("box"),
    ...listed("cylinder"),
    ...(arena.dock ? [{ thing: "dock", name: "the dock", held: arena.dock, shape: { ...arena.dock, radius_m: pad_radius_m } }] : []),
    ...listed("line"),
  ];
}

export function distanceM({ at_m, size_m, angle_deg, radius_m, points_m, closed }, [x, y]) {
  if (points_m) {
    const ends = closed ? [...points_m, points_m[0]] : points_m;
    return Math.min(...ends.slice(1).map((end, at) => fromSegmentM(ends[at], end, x, y)));
  }
  const dx = x - at_m[0], dy = y - at_m[1];
  if (!size_m) return Math.max(Math.hypot(dx, dy) - radius_m, 0);
  const cos = Math.cos(angle_deg * RAD), sin = Math.sin(angle_deg * RAD);
  const beyond = (offset, side) => Math.max(Math.abs(offset) - side / 2, 0);
  return Math.hypot(beyond(dx * cos + dy * sin, size_m[0]), beyond(dy * cos - dx * sin, size_m[1]));
}

function fromSegmentM([fromX, fromY], [toX, toY], x, y) {
  const dx = toX - fromX, dy = toY - fromY;
  const share = Math.min(Math.max(((x - fromX) * dx + (y - fromY) * dy) / (dx * dx + dy * dy || 1), 0), 1);
  return Math.hypot(fromX + share * dx - x, fromY + share * dy - y);
}

// The middle of the largest clearing, on every robot's floor at once.
export function clearing(robots) {
  const [width, height] = robots[0].world.arena.size_m, things = robots.flatMap(thingsOf);
  let best = { roomM: -1 };
  for (let across = -9; across <= 9; across++) {
    for (let up = -9; up <= 9; up++) {
      const at = [across * width / 20, up * height / 20];
      const walls = Math.min(width / 2 - Math.abs(at[0]), height / 2 - Math.abs(at[1]));
      const roomM = Math.min(walls, ...things.map(({ shape }) => distanceM(shape, at)));
      if (roomM > best.roomM) best = { roomM, at };
    }
  }
  return best.at;
}
