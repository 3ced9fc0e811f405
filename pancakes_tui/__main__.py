from pancakes_tui.cli import main

main()
