export function sign(clerk: Clerk): void {
  announce(`${clerk.initials} ${clerk.pending?.to.crates.length}`)
}
