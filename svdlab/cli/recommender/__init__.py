"""`svdlab recommend fit`, `predict`, `top`, `similar` and `evaluate`."""

import typer

from svdlab.cli.recommender.fitting import evaluate, fit
from svdlab.cli.recommender.serving import predict, similar, top

commands = typer.Typer()
recommend = typer.Typer(help="Predict ratings, and list what each user will like.", no_args_is_help=True)
commands.add_typer(recommend, name="recommend")
for command in fit, predict, top, similar, evaluate:
    recommend.command()(command)
