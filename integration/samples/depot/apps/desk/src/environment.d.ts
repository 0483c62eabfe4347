declare const SITE: string

declare function announce(line: string): void

interface Clerk {
  initials: string
}
