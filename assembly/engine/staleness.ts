// What text adds to a gauge by how often it has been seen before. Restating a passage is normal,
// and so is drafting, checking and then giving it. Something new outweighs much that is old.

declare const newHalves: i32;
declare const secondHalves: i32;
declare const thirdHalves: i32;
declare const laterHalves: i32;

export const ENOUGH_SIGHTINGS: i32 = 3;

const halvesBySightings = memory.data(ENOUGH_SIGHTINGS + 1);
store<i8>(halvesBySightings, newHalves);
store<i8>(halvesBySightings, secondHalves, 1);
store<i8>(halvesBySightings, thirdHalves, 2);
store<i8>(halvesBySightings, laterHalves, 3);

export function staleness(sightings: i32, bytes: i64): i64 {
  return (load<i8>(halvesBySightings + min(sightings, ENOUGH_SIGHTINGS)) * bytes) >> 1;
}
