"""Train Stable-Baselines3's DQN to dock, and make it a weights file that the chip can run.

pip install -e ".[gym]" stable-baselines3
python examples/train_dqn.py
"""

import gymnasium
import torch
from stable_baselines3 import DQN

import foreflex
from foreflex.gym import chip_weights

SEED = 1
torch.set_num_threads(1)  # for so small a network, more are slower

with gymnasium.make("foreflex.gym:foreflex/Dock-v0", settings={"learn.wiring": "blank"}) as env:
    model = DQN(
        "MlpPolicy",
        env,
        policy_kwargs={"net_arch": [16, 16]},  # the default, [64, 64], is too large for the chip
        learning_rate=3e-3,
        gamma=0.5,  # as dqn.shaped_gamma, so that its values still hold when the robot learns on
        target_update_interval=100,
        exploration_fraction=0.5,
        seed=SEED,
    )
    model.learn(total_timesteps=2000)
    chip_weights(model, env).save("policy.json")

print("Docked", foreflex.evaluate(weights="policy.json", seed=SEED).summary()["docked"])
later = foreflex.run("dock", weights="policy.json", minutes=5, seed=SEED).weights
print("After 5 min more on board:", foreflex.evaluate(weights=later, seed=SEED).summary()["docked"])
