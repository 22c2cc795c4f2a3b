package config

// Release is printed by match2 --version, and reported by the service and the module.
const Release = "0.2.0"
