"""Request, plan, run, recommendation. It takes any number of routes, through any languages."""
