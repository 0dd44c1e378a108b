"""Create a conda environment on a machine without conda: bootstrap.py PREFIX PACKAGE..."""

import asyncio
import sys

import rattler


async def create(prefix: str, *packages: str) -> None:
    specs = [rattler.MatchSpec(package, strict=False) for package in packages]  # as conda reads name=version=build
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


asyncio.run(create(*sys.argv[1:]))
