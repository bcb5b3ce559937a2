# Table V: L_r = 4.
base: ablation-1500
model: {relation_layers: 4}
