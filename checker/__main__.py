from checker.commands import main

main(prog_name="pitfalls")
