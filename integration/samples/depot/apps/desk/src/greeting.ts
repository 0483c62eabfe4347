announce(SITE)

export {}
