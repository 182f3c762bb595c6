"""`wifi`."""

import sys

import click

from foreflex.cli import options
from foreflex.cli.printing import print_json


@click.command()
@options.one_port
@click.option("--join", metavar="NETWORK", help="Join this network.")
@click.option("--access-point", metavar="NETWORK", help="Be a network of this name.")
@click.option("--country", default="XX", metavar="CODE", help="Such as GB.  [default: worldwide]")
@click.option("--off", is_flag=True, help="Switch it off, and drop its password and key.")
@click.option("--forget", metavar="NAME", help="Drop the key to a robot that is not at hand.")
@options.as_json
def wifi(
    port: str | None,
    join: str | None,
    access_point: str | None,
    country: str,
    off: bool,
    forget: str | None,
    as_json: bool,
) -> None:
    """Set a robot up for Wi-Fi over USB, or show its state.

    It asks for the password, or reads it from standard input. Each set-up makes a new key.
    """
    from foreflex.device import wifi_setup

    if sum(map(bool, (join, access_point, off, forget))) > 1:
        raise click.UsageError("Give only one of --join, --access-point, --off and --forget.")
    if forget:
        wifi_setup.forget_robot(forget)
        click.echo(f"This computer no longer has a key to {forget}.", err=as_json)
        return
    if off:
        wifi_setup.switch_wifi_off(port)
    if network := join or access_point:
        wifi_setup.check_network(network, country)
        password = _password(network, new=not join)
        state = wifi_setup.set_up_wifi(
            network, password, port, access_point=not join, country=country
        )
    else:
        state = wifi_setup.wifi_state(port)
    if as_json:
        print_json(state)
    elif state.state == "off":
        click.echo("Wi-Fi is off. `foreflex wifi --join NETWORK` sets it up.")
    elif not state.address:
        click.echo(f"Wi-Fi is on, but the robot is not on its network: {state.state}.")
    else:
        role = "is the network" if state.access_point else "is on the network"
        click.echo(f"The robot {role} {state.network!r}, at {state.address}.")
        click.echo(
            f"From that network, give --port {state.name}. Its key is in {state.key_file}."
            if state.key_file
            else "This computer has no key to it. Set it up again, or copy its key file."
        )


def _password(network: str, new: bool) -> str:
    """Never an option, which other users and the shell's history would see."""
    if not sys.stdin.isatty():
        line = sys.stdin.buffer.readline(1000)
        return line.decode("utf-8-sig", errors="replace").rstrip("\r\n")
    question = f"A password for {network}" if new else f"The password of {network}, if it has one"
    typed: str = click.prompt(
        question, "", hide_input=True, confirmation_prompt=new, show_default=False, err=True
    )
    return typed
