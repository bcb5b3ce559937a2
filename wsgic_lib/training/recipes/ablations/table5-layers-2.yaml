# Table V: L_r = 2.
base: ablation-1500
model: {relation_layers: 2}
