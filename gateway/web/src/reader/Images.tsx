import type { Image } from "@proto/evidence_pb";
import { Image as ImageIcon, ImageOff } from "lucide-react";
import { useState } from "react";
import { count } from "@/format";
import { Button, isWebAddress, OutsideLink } from "@/ui/buttons";
import { Empty } from "@/ui/states";

/** The pictures are on other people's servers, so none is fetched until the reader asks. */
export function Images({ images }: { images: Image[] }) {
  const [allowed, setAllowed] = useState(false);
  if (!images.length) {
    return (
      <Empty icon={ImageIcon} title="No images">
        The searches turned up no pictures. Not every search back end offers them.
      </Empty>
    );
  }
  return (
    <>
      {!allowed && (
        <div className="card row">
          <p className="grow muted">
            These pictures are on other sites, which will see your address if you load them.
          </p>
          <Button onClick={() => setAllowed(true)}>Load {count(images.length, "image")}</Button>
        </div>
      )}
      <div className="cards">
        {images.map((image, index) => (
          <Picture key={index} image={image} allowed={allowed} />
        ))}
      </div>
    </>
  );
}

function Picture({ image, allowed }: { image: Image; allowed: boolean }) {
  const [broken, setBroken] = useState(!isWebAddress(image.url));
  const Placeholder = broken ? ImageOff : ImageIcon;
  return (
    <figure className="picture">
      {allowed && !broken ? (
        <img src={image.url} alt="" loading="lazy" onError={() => setBroken(true)} />
      ) : (
        <div>
          <Placeholder /> {broken && "Could not be loaded"}
        </div>
      )}
      <figcaption className="small clipped" dir="auto">
        <OutsideLink url={image.pageUrl}>{image.title || image.pageUrl}</OutsideLink>
      </figcaption>
    </figure>
  );
}
