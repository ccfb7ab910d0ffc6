"""Totals, a chart, and which sites share species."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

from data import load


def draw(ax, groups):
    ax.boxplot(list(groups.values()), labels=list(groups))


counts = load()
lines = []
for site, total in counts.groupby("site")["birds"].sum().iteritems():
    lines.append(f"{site}: {total:.0f}")
print("\n".join(lines))

shared = nx.from_numpy_matrix(np.array([[0, 2], [2, 0]]))
print(shared.edges)

figure, axes = plt.subplots()
draw(axes, {site: rows["birds"] for site, rows in counts.groupby("site")})
