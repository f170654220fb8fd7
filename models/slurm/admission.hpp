#pragma once

#include "models/slurm/bound_site.hpp"

namespace schedcast::slurm {

// Does what Slurm does at submission for each request, and fills in the site's verdicts and demands. Throws ValueError
// for an option that is not a number where one is due.
void admit_all(const Requests& requests, BoundSite& site);

}  // namespace schedcast::slurm
