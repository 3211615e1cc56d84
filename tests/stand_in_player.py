"""A stand-in for Animal-AI's Unity player: it speaks the player's gRPC protocol and runs the embedded arena.

`install(folder)` writes an executable to give as `--player`. Each launch appends its process id and
port to `launches.txt` beside it. `quirk` makes it misbehave:

    late             the next episode starts in a message of its own, after a silent one
    no-agent         it answers, but never shows an agent
    crash:N, hang:N  it exits, or stops answering, before its Nth call (1 is the greeting)
"""

import argparse
import io
import os
import shlex
import struct
import sys
import time
import uuid
from pathlib import Path

BEHAVIOUR = "AnimalAI?team=0"
ARENA_CHANNEL = uuid.UUID("9c36c837-cad5-498a-b675-bc19c9370072").bytes_le
RESET = 1


def install(folder, quirk=""):
    from episodic_aif.arena.embedded import EmbeddedArenas
    from episodic_aif.arena.suites import random_arena

    # Compile here: a player that did so itself could outlast the time that it is given to answer.
    EmbeddedArenas([random_arena()], seed=0).reset()
    player = Path(folder, "player.x86_64")
    player.parent.mkdir(parents=True, exist_ok=True)
    command = [
        sys.executable,
        __file__,
        "--launches",
        str(player.with_name("launches.txt")),
        "--quirk",
        quirk,
    ]
    player.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    player.chmod(0o755)
    return player


def arena_path(side_channel):
    """Each frame is a 16-byte channel id, a length and a payload."""
    path = None
    while side_channel:
        channel, length = struct.unpack_from("<16si", side_channel)
        if channel == ARENA_CHANNEL:
            path = Path(side_channel[20 : 20 + length].decode())
        side_channel = side_channel[20 + length :]
    return path


def agent_info(observation, episode, reward=0.0, done=False):
    from PIL import Image

    picture = io.BytesIO()
    Image.fromarray(observation.frames[0]).save(picture, "PNG")
    size = observation.frames.shape[1]
    camera = {"shape": [3, size, size], "compression_type": "PNG", "compressed_data": picture.getvalue()}
    numbers = [observation.health[0], *observation.velocity[0], *observation.position[0]]
    vector = {"shape": [7], "float_data": {"data": numbers}}
    return {"id": episode, "reward": reward, "done": done, "observations": [camera, vector]}


class Game:
    def __init__(self, seed, resolution, late):
        self.seed, self.resolution, self.late = seed, resolution, late
        self.episode = 0
        self.delayed = []

    def reset(self, path):
        from episodic_aif.arena.embedded import EmbeddedArenas
        from episodic_aif.arena.files import load_arena_file

        if path:
            seed = self.seed + self.episode
            self.arenas = EmbeddedArenas([load_arena_file(path)], seed=seed, resolution=self.resolution)
        self.episode += 1
        self.delayed = []
        return [agent_info(self.arenas.reset(), self.episode)]

    def step(self, actions):
        import numpy as np

        if self.delayed:
            return self.delayed.pop(0)
        move, turn = actions[BEHAVIOUR].value[0].discrete_actions
        step = self.arenas.step(np.array([3 * move + turn]))
        agents = [agent_info(step.final, self.episode, step.reward[0], bool(step.ended[0]))]
        if step.ended[0]:
            self.episode += 1
            start = [agent_info(step.observation, self.episode)]
            if self.late:
                self.delayed = [[], start]
            else:
                agents += start
        return agents


def play(options):
    import grpc
    from mlagents_envs.communicator_objects.unity_message_pb2 import UnityMessageProto
    from mlagents_envs.communicator_objects.unity_to_external_pb2_grpc import UnityToExternalProtoStub

    channel = grpc.insecure_channel(f"127.0.0.1:{options.mlagents_port}", [("grpc.enable_http_proxy", 0)])
    python = UnityToExternalProtoStub(channel)
    calls = 0

    def call(**output):
        nonlocal calls
        calls += 1
        if options.quirk == f"crash:{calls}":
            os._exit(3)
        if options.quirk == f"hang:{calls}":
            time.sleep(600)
        try:
            reply = python.Exchange(UnityMessageProto(header={"status": 200}, unity_output=output))
        except grpc.RpcError:
            sys.exit()
        if reply.header.status != 200:
            sys.exit()
        return reply.unity_input

    greeting = {"communication_version": "1.5.0", "capabilities": {"baseRLCapabilities": True}}
    seed = call(rl_initialization_output=greeting).rl_initialization_input.seed
    game = Game(seed, options.resolution, late=options.quirk == "late")
    command = call().rl_input
    action_spec = {"num_discrete_actions": 2, "discrete_branch_sizes": [3, 3]}
    brain = {"brain_parameters": [{"brain_name": BEHAVIOUR, "action_spec": action_spec}]}
    introduction = {"rl_initialization_output": brain}
    while options.quirk == "no-agent":
        call()
    while True:
        if command.command == RESET:
            agents = game.reset(arena_path(command.side_channel))
        else:
            agents = game.step(command.agent_actions)
        infos = {BEHAVIOUR: {"value": agents}} if agents else {}
        command = call(rl_output={"agentInfos": infos}, **introduction).rl_input
        introduction = {}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--mlagents-port", type=int)
    parser.add_argument("--resolution", type=int)
    parser.add_argument("--launches", type=Path)
    parser.add_argument("--quirk")
    given, _ = parser.parse_known_args()
    with given.launches.open("a") as launches:
        print(os.getpid(), given.mlagents_port, file=launches)
    print("Unity players write their start-up messages to standard output")
    play(given)
