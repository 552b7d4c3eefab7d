// CGAL methods on a triangle mesh. Building the halfedge structure counts as computation.
// Region growing changed its interface in CGAL 5.6; both forms are supported.
#include <CGAL/Simple_cartesian.h>
#include <CGAL/Surface_mesh.h>
#include <CGAL/version.h>

#include <CGAL/Shape_detection/Region_growing/Region_growing.h>
#include <CGAL/Variational_shape_approximation.h>
#if CGAL_VERSION_NR >= 1050600000
#include <CGAL/Shape_detection/Region_growing/Polygon_mesh.h>
#else
#include <CGAL/Shape_detection/Region_growing/Region_growing_on_polygon_mesh.h>
#endif

#include "job.h"

namespace {

using Kernel = CGAL::Simple_cartesian<double>;
using Mesh = CGAL::Surface_mesh<Kernel::Point_3>;
using Vertex = Mesh::Vertex_index;
using Face = Mesh::Face_index;
namespace np = CGAL::parameters;
namespace sd = CGAL::Shape_detection;

// Surface_mesh refuses faces that would make it non-manifold; those stay unlabelled.
struct Input {
  Mesh mesh;
  std::vector<std::size_t> source_face;

  explicit Input(const Job& job) {
    const std::size_t n_faces = job.faces.size();
    mesh.reserve(job.vertices.size(), job.vertices.size() + n_faces, n_faces);
    source_face.reserve(n_faces);
    for (const auto& [x, y, z] : job.vertices) mesh.add_vertex({x, y, z});
    for (std::size_t i = 0; i < n_faces; ++i) {
      const auto& [a, b, c] = job.faces[i];
      if (mesh.add_face(Vertex(a), Vertex(b), Vertex(c)) != Mesh::null_face())
        source_face.push_back(i);
    }
    if (source_face.empty()) throw std::runtime_error("no usable faces");
  }
};

void region_growing(const Job& job) {
  using Neighbors = sd::Polygon_mesh::One_ring_neighbor_query<Mesh>;
  using Region = sd::Polygon_mesh::Least_squares_plane_fit_region<Kernel, Mesh>;
  using Sorting = sd::Polygon_mesh::Least_squares_plane_fit_sorting<Kernel, Mesh, Neighbors>;

  const Input input(job);
  const Mesh& mesh = input.mesh;
  const auto all_faces = faces(mesh);
  const double distance = job.real("max_distance"), angle = job.real("max_angle");
  const std::size_t min_size = job.count("min_region_size");

  Neighbors neighbors(mesh);
#if CGAL_VERSION_NR >= 1050600000
  Sorting sorting(mesh, neighbors);
  sorting.sort();
  Region region(mesh,
                np::maximum_distance(distance).maximum_angle(angle).minimum_region_size(min_size));
  sd::Region_growing<Neighbors, Region> growing(all_faces, sorting.ordered(), neighbors, region);
  std::vector<decltype(growing)::Primitive_and_region> found;
  const auto members = [](const auto& item) -> const auto& { return item.second; };
#else
  // The default point map is an empty handle here, so it has to be passed.
  const auto points = get(CGAL::vertex_point, mesh);
  Sorting sorting(mesh, neighbors, points);
  sorting.sort();
  Region region(mesh, distance, angle, min_size, points);
  sd::Region_growing<Mesh::Face_range, Neighbors, Region, Sorting::Seed_map> growing(
      all_faces, neighbors, region, sorting.seed_map());
  std::vector<std::vector<std::size_t>> found;
  const auto members = [](const auto& item) -> const auto& { return item; };
#endif
  growing.detect(std::back_inserter(found));

  Labels labels(job.faces.size(), -1);
  for (std::size_t label = 0; label < found.size(); ++label)
    for (const auto face : members(found[label])) labels[input.source_face[face]] = label;
  job.finish(labels);
}

// The partition only: extracting the simplified mesh is not part of segmentation.
void shape_approximation(const Job& job) {
  using PointMap = boost::property_map<Mesh, CGAL::vertex_point_t>::type;
  using Vsa = CGAL::Variational_shape_approximation<Mesh, PointMap, CGAL::Default, Kernel,
                                                    CGAL::Parallel_if_available_tag>;
  namespace sma = CGAL::Surface_mesh_approximation;

  Input input(job);
  Mesh& mesh = input.mesh;
  const PointMap points = get(CGAL::vertex_point, mesh);
  Vsa::Error_metric metric(mesh, points);
  Vsa vsa(mesh, points, metric);
  vsa.initialize_seeds(
      np::seeding_method(job.count("incremental") ? sma::INCREMENTAL : sma::HIERARCHICAL)
          .max_number_of_proxies(std::size_t{job.count("proxies")})
          .number_of_relaxations(std::size_t{job.count("relaxations")}));
  vsa.run(job.count("iterations"));

  // Teleportation is CGAL's documented way out of a local minimum.
  if (const unsigned teleports = job.count("teleports")) {
    vsa.teleport_proxies(teleports);
    vsa.run(job.count("iterations"));
  }

  auto proxy = mesh.add_property_map<Face, std::size_t>("f:proxy").first;
  vsa.proxy_map(proxy);
  Labels labels(job.faces.size(), -1);
  for (const Face face : faces(mesh)) labels[input.source_face[face]] = proxy[face];
  job.finish(labels);
}

}  // namespace

int main(int argc, char** argv) {
  return dispatch(argc, argv, CGAL_VERSION_STR,
                  {
                      {"region-growing", region_growing},
                      {"vsa", shape_approximation},
                  });
}
