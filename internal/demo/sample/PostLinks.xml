<?xml version="1.0" encoding="utf-8"?>
<postlinks>
  <row Id="1" PostId="197" RelatedPostId="1" LinkTypeId="3" />
  <row Id="2" PostId="198" RelatedPostId="1" LinkTypeId="3" />
  <row Id="3" PostId="199" RelatedPostId="7" LinkTypeId="3" />
  <row Id="4" PostId="200" RelatedPostId="14" LinkTypeId="3" />
  <row Id="5" PostId="201" RelatedPostId="18" LinkTypeId="3" />
  <row Id="6" PostId="202" RelatedPostId="26" LinkTypeId="3" />
  <row Id="7" PostId="203" RelatedPostId="32" LinkTypeId="3" />
  <row Id="8" PostId="204" RelatedPostId="56" LinkTypeId="3" />
  <row Id="9" PostId="205" RelatedPostId="61" LinkTypeId="3" />
  <row Id="10" PostId="206" RelatedPostId="67" LinkTypeId="3" />
  <row Id="11" PostId="207" RelatedPostId="73" LinkTypeId="3" />
  <row Id="12" PostId="208" RelatedPostId="81" LinkTypeId="3" />
  <row Id="13" PostId="209" RelatedPostId="89" LinkTypeId="3" />
  <row Id="14" PostId="210" RelatedPostId="93" LinkTypeId="3" />
  <row Id="15" PostId="211" RelatedPostId="97" LinkTypeId="3" />
  <row Id="16" PostId="212" RelatedPostId="105" LinkTypeId="3" />
  <row Id="17" PostId="213" RelatedPostId="114" LinkTypeId="3" />
  <row Id="18" PostId="214" RelatedPostId="126" LinkTypeId="3" />
  <row Id="19" PostId="215" RelatedPostId="132" LinkTypeId="3" />
  <row Id="20" PostId="216" RelatedPostId="148" LinkTypeId="3" />
  <row Id="21" PostId="217" RelatedPostId="158" LinkTypeId="3" />
  <row Id="22" PostId="218" RelatedPostId="162" LinkTypeId="3" />
  <row Id="23" PostId="219" RelatedPostId="173" LinkTypeId="3" />
  <row Id="24" PostId="220" RelatedPostId="185" LinkTypeId="3" />
</postlinks>
