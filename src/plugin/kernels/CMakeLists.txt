target_sources(gpuld_plugin PRIVATE
  aliases.cc arrays.cc bounds.cc clauses.cc collapse.cc counted.cc dependence.cc effects.cc implicit.cc indirect.cc
  kernels.cc launches.cc liveness.cc nests.cc placement.cc polynomial.cc reaches.cc region.cc report.cc scalars.cc
  schedule.cc split.cc subscripts.cc survey.cc temporaries.cc tidy.cc trees.cc updates.cc)
