export interface Labelled {
  readonly name: string
  describe(): string
}

export default function label(thing: Labelled): string {
  return `${thing.name}: ${thing.describe()}`
}
