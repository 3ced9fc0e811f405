import click

play_command = watch_command = edit_command = click.Command("x")
