export type Length = { millimetres: number }

export function metres(count: number): Length {
  return { millimetres: count * 1000 }
}

export function fits(inner: Length, outer: Length): boolean {
  return inner.millimetres <= outer.millimetres
}

export const HAND = metres(0.1)
