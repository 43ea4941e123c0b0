"""Simplifies and textures a 3D Scanner App's mesh with PyMeshLab: MESH FOLDER FACES OUTPUT"""

import json
import sys
from pathlib import Path

import numpy as np
import pymeshlab


def raster(photo: Path) -> str:
    frame = json.loads(photo.with_suffix(".json").read_text())
    pose, (focal, _, cx, _, _, cy, *_) = (
        np.reshape(frame["cameraPoseARFrame"], (4, 4)),
        frame["intrinsics"],
    )
    turn = np.eye(4)
    turn[:3, :3] = pose[:3, :3].T
    return (
        f'<MLRaster label="{photo.name}"><VCGCamera CameraType="0" LensDistortion="0 0" '
        f'TranslationVector="{" ".join(map(str, -pose[:3, 3]))} 1" '
        f'RotationMatrix="{" ".join(map(str, turn.ravel()))}" FocalMm="{focal / 100}" '
        f'PixelSizeMm="0.01 0.01" ViewportPx="1920 1440" CenterPx="{cx:.0f} {1440 - cy:.0f}"/>'
        f'<Plane semantic="1" fileName="{photo}"/></MLRaster>'
    )


def main(mesh: Path, folder: Path, faces: int, output: Path) -> None:
    rasters = "".join(map(raster, sorted(folder.glob("frame_*.jpg"))))
    project = output.with_suffix(".mlp")
    project.write_text(
        f'<MeshLabProject><MeshGroup><MLMesh label="mesh" filename="{mesh}"/></MeshGroup>'
        f"<RasterGroup>{rasters}</RasterGroup></MeshLabProject>"
    )
    meshes = pymeshlab.MeshSet()
    meshes.load_project(str(project))
    meshes.meshing_decimation_quadric_edge_collapse(targetfacenum=faces, preservetopology=True)
    meshes.meshing_repair_non_manifold_edges()  # the next filter refuses them
    meshes.compute_texcoord_parametrization_and_texture_from_registered_rasters(
        texturesize=4096, texturename=f"{output.stem}.jpg"
    )
    meshes.save_current_mesh(str(output), save_vertex_color=False, save_face_color=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
