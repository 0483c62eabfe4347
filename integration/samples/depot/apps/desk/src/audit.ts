import { firstShelf } from '#desk/hall'

export function audit(): string {
  const top = firstShelf().crates[0]
  return `${SITE}: ${firstShelf().load().grams} g, ${top?.height.millimetres} mm`
}
